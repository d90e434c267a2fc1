"""What attributes and metadata mean: for values, for a call's effects, and for aliasing."""
