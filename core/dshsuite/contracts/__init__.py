"""What a feature is: the facts it gets, the answers it gives, the host calls it may make."""
