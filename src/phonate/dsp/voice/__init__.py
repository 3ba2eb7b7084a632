"""Detecting a voice, measuring its quality, and synthesising one."""
