"""The front doors: the command line and the MONAI Label app."""
