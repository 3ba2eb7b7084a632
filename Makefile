PYTHON ?= python3

.PHONY: demo test test-slow lint docs

demo test test-slow lint docs:
	$(PYTHON) tasks.py $@
