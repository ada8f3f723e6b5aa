"""The names of the columns that place a table's rows."""

IN_DEGREES = (("longitude", "latitude"), ("lon", "lat"), ("lng", "lat"), ("long", "lat"))
PROJECTED = (
    ("x", "y"),
    ("easting", "northing"),
    ("point_x", "point_y"),
    ("xcoord", "ycoord"),
    ("x_coord", "y_coord"),
)
