"""Users' files, whatever they are for: text, folders, zip archives, notebooks, and writing a file whole."""
