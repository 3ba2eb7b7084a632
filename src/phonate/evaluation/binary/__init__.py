"""The figures and the audit of an outcome with cases and controls."""
