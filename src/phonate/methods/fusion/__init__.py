"""Classifiers that combine several blocks of inputs."""
