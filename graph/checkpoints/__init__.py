"""Two checkpoint savers, the choice between them, and the fence around both."""
