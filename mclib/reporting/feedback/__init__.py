"""The page that a student gets back for each notebook."""
