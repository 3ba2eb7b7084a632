"""The two papers' replications, with the protocols, tables and pages that only they need."""
