"""What the views share. They talk through it, never to each other."""
