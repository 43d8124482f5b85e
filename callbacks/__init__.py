"""Lightning callbacks. Each evaluation scores the vectors in one way and logs the result."""
