PYTHON ?= python3
VENV ?= .venv
IMPL ?= reference
DIST ?= dist
SOURCE := harness adapters cases corpus reduce reference reports strategies suites

# The tests start hundreds of processes, which should not each compile the kit again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: certify test test-slow lint docs surface matrix wheel install

certify: install
	$(VENV)/bin/llconform certify $(IMPL) $(ARGS)

test: EXTRAS += test
test: install
	$(VENV)/bin/pytest -n auto -m 'not (live or slow)' $(ARGS)

test-slow: EXTRAS += test
test-slow: install
	$(VENV)/bin/pytest -n auto -m 'live or slow' $(ARGS)

lint: EXTRAS += lint
lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict -p llconform
	$(VENV)/bin/lint-imports

docs: install
	$(VENV)/bin/python docs/generate.py

surface: install
	$(VENV)/bin/python tests/public_surface.py

matrix: EXTRAS += all
matrix: install
	$(VENV)/bin/python benchmarks/matrix.py

# It takes a C compiler and Python's headers. A module that is no longer compiled would linger.
wheel: EXTRAS += wheel
wheel: install
	rm -rf build/lib.*
	LLCONFORM_COMPILE=1 $(VENV)/bin/python -m build -q --wheel --no-isolation --skip-dependency-check \
	  --outdir $(DIST)

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "llconform needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

# A strict editable install is a tree of links, which mypy and editors can follow. It is made again
# when a file comes or goes, when the dependencies change, or when an extra is first wanted.
comma := ,
STATE = $$({ find $(SOURCE) -type f ! -name '*.pyc' | sort; cat pyproject.toml setup.py; \
  ls -d build/__editable__*; } 2>/dev/null | cksum) $(strip $(EXTRAS))
install: $(VENV)/bin/pip
	@grep -qsxF "$(STATE)" $(VENV)/installed || { \
	  echo "installing llconform into $(VENV)" && \
	  $(VENV)/bin/pip install -q --disable-pip-version-check --config-settings editable_mode=strict \
	    -e '.$(if $(EXTRAS),[$(subst $() ,$(comma),$(strip $(EXTRAS)))])' && \
	  echo "$(STATE)" > $(VENV)/installed; }
