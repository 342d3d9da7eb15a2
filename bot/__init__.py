"""The command line, the wiring, the platforms and the runtime. No business rules."""
