PYTHON ?= python3

.PHONY: demo test test-slow lint

demo test test-slow lint:
	$(PYTHON) tasks.py $@
