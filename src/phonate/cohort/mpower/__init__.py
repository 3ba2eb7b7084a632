"""The mPower study's export: reading one, and writing a simulated one."""
