# Okabe and Ito's palette: no meaning rests on red against green.
dark: true
primary: "#56b4e9"
secondary: "#009e73"
accent: "#cc79a7"
success: "#56b4e9"
warning: "#f0e442"
error: "#d55e00"
foreground: "#e6e6e6"
background: "#121212"
surface: "#1a1a1a"
panel: "#282828"
