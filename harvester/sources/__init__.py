"""Where programs come from: lists, git URLs and folders, and the scripts and notebooks in them."""
