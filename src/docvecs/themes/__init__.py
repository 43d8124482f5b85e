"""What is in some documents: their themes, found from their vectors and named from their words."""
