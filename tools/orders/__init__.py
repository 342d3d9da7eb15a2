"""Orders: their shape, their back ends, and the three actions on them."""
