# Each target sets up what it needs in .venv on first use. SSAC_DATA names a folder of data to read before downloading.
PYTHON ?= python3
BIN := .venv/bin
# Some scores depend on the width of the processor's vectors. This holds them to the width that made results/.
AVX2 := $(BIN)/python -m scripts.avx2

.PHONY: demo test lint reproduce-tables torch-tables check-tables check-install bench lock

demo: .venv/.installed
	$(BIN)/ssac run demo --offline --out out

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reproduce-tables: .venv/.installed
	$(AVX2) $(BIN)/ssac reproduce --out results $(FLAGS)

# SetFit and the multilingual model need PyTorch, which gets an environment of its own.
CONFIGS ?= text-languages text-setfit
torch-tables: .venv-torch/.installed
	.venv-torch/bin/ssac run $(CONFIGS) --out results/text $(FLAGS)

# Regenerates the tables elsewhere, and fails if a committed row has drifted.
check-tables: .venv/.installed
	rm -rf out/tables
	$(AVX2) $(BIN)/ssac reproduce --out out/tables $(FLAGS)
	$(BIN)/ssac drift results out/tables

# Installs ssac as users do, on $(PYTHON), with the highest or lowest-direct versions of its dependencies.
RESOLUTION ?= highest
check-install: $(BIN)/uv
	UV=$(abspath $(BIN)/uv) scripts/check_install.sh $(PYTHON) $(RESOLUTION)

bench: .venv/.installed-bench
	$(BIN)/python -m scripts.bench $(TOPICS)

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-header --no-annotate --output-file requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.installed-dev: EXTRAS := [dev,dask]
.venv/.installed-bench: EXTRAS := [bench]
.venv/.installed .venv/.installed-dev .venv/.installed-bench: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint requirements.lock --editable ".$(EXTRAS)"
	@touch $@

.venv-torch/.installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-torch
	$(BIN)/uv pip install --quiet --python .venv-torch --constraint requirements.lock --editable . "setfit>=1.2,<2"
	@touch $@
