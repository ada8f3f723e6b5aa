"""What lies near every cell centre of a grid."""
