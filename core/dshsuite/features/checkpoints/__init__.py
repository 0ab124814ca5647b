"""Records what each turn changed in the workspace, shows it, and takes it back."""
