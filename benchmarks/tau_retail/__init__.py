"""The cancel and return tasks of tau-bench's retail shop, played as whole conversations."""
