"""Tables to people, labels and recordings; public data sets; the simulator."""
