# The terminal's own colours and background.
ansi: true
primary: ansi_bright_blue
secondary: ansi_cyan
accent: ansi_magenta
success: ansi_green
warning: ansi_yellow
error: ansi_red
foreground: ansi_default
background: ansi_default
surface: ansi_default
panel: ansi_default
