"""The textbook rule methods, on fixed bins."""
