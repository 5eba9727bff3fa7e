"""Physical deletion, and finding out what is left."""
