"""One page on how the class did."""
