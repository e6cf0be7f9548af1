"""Wrong labels: measuring them, finding them, training through them, and making them from name lists."""
