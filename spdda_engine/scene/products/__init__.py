"""Mission products: what each adds to the formats that it is stored in."""
