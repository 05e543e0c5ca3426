"""How chains lie in `doc.spans`."""
