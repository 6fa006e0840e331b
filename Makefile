# Each target sets up what it needs in .venv on first use. SSAC_DATA names a folder of data to read before downloading.
PYTHON ?= python3
BIN := .venv/bin
# Some scores depend on the width of the processor's vectors. This holds them to the width that made results/.
AVX2 := $(BIN)/python -m scripts.avx2

.PHONY: demo test lint reproduce-tables readings own-tables torch-tables trust screening
.PHONY: evaluation advice duplicates modules groups fills draws
.PHONY: check-tables check-slices check-install bench lock

demo: .venv/.installed
	$(BIN)/ssac run demo --offline --out out
	$(BIN)/python -m scripts.demo

# The workers fill the cores, and BLAS's own threads would only spin against them.
test: .venv/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reproduce-tables: .venv/.installed
	$(AVX2) $(BIN)/ssac reproduce --out results $(FLAGS)

# Tries other readings of the thesis where our figures differ from print.
readings: .venv/.installed
	$(AVX2) $(BIN)/python -m scripts.readings $(FLAGS)

# ssac's own methods beside their peers.
own-tables: .venv/.installed-bench
	$(AVX2) $(BIN)/ssac run few-labels few-labels-five few-labels-reviews few-labels-held-out \
		imputers-thesis imputers-random imputers-mixed --out results/ssac --vector pdf $(FLAGS)
	$(AVX2) $(BIN)/ssac run text-names text-few-labels text-setfit-draws --out results/text --vector pdf $(FLAGS)

# Rewrites docs/evaluation.md, docs/performance.md and the README's figures. A test fails if they differ from results/.
evaluation: .venv/.installed
	$(BIN)/python -m scripts.evaluation

advice: .venv/.installed
	$(AVX2) $(BIN)/python -m scripts.few_label_advice --out results/advice

duplicates: .venv/.installed
	mkdir -p out
	for name in citesource asreview; do \
		$(BIN)/python -m scripts.duplicates accuracy $(SSAC_DATA)/citations/$${name}_* > out/$$name.md && \
		mv out/$$name.md results/screening/duplicates-$$name.md || exit; done

groups: .venv/.installed-bench
	$(BIN)/python -m scripts.groups --out results/groups $(FLAGS)
	$(BIN)/python -m scripts.constrained_accuracy --out results/groups

# These two need R, with WGCNA and mice. Their answers are cached.
modules: .venv/.installed-bench
	$(BIN)/python -m scripts.modules $(FLAGS)

draws: .venv/.installed
	$(BIN)/python -m scripts.draws --out results/draws $(FLAGS)

# Errors are compared with those of this commit, the last to hide each cell alone.
EARLIER_FILLS := f3d0d91
fills: .venv/.installed-bench
	mkdir -p out/earlier-fills && git archive $(EARLIER_FILLS) | tar -x -C out/earlier-fills
	$(AVX2) $(BIN)/python -m scripts.fills --earlier out/earlier-fills --out results/fills $(FLAGS)

# The Brier scores are compared with those of this commit, which is release 0.1.0.
EARLIER := 03053c3
trust: .venv/.installed-bench
	mkdir -p out/earlier && git archive $(EARLIER) | tar -x -C out/earlier
	$(BIN)/python -m scripts.trust --earlier out/earlier --out results/trust $(FLAGS)

# ASReview needs an older pandas than requirements.lock has, so it gets an environment of its own.
screening: .venv-screening/.installed
	.venv-screening/bin/python -m scripts.screening --out results/screening $(FLAGS)
	.venv-screening/bin/python -m scripts.bench screening --out results/speed

# SetFit and the multilingual model need PyTorch, which gets an environment of its own.
CONFIGS ?= text-languages text-setfit
torch-tables: .venv-torch/.installed
	.venv-torch/bin/ssac run $(CONFIGS) --out results/text $(FLAGS)

# Regenerates the tables elsewhere, and fails if a committed row has drifted.
check-tables: .venv/.installed
	rm -rf out/tables
	$(AVX2) $(BIN)/ssac reproduce --out out/tables --vector none $(FLAGS)
	$(BIN)/ssac drift results out/tables

# Recomputes a slice of each result that takes too long to regenerate.
SLICE = $(AVX2) $(BIN)/ssac run --only repeats=1 $(FLAGS)
check-slices: .venv/.installed-bench
	$(SLICE) few-labels --check results/ssac --only dataset=alon --only labels=5
	$(SLICE) few-labels-five --check results/ssac --only 'dataset=re0(money,trade)'
	$(SLICE) few-labels-reviews --check results/ssac --only dataset=ADHD
	$(SLICE) few-labels-held-out --check results/ssac --only dataset=Heart
	$(SLICE) imputers-thesis imputers-random --check results/ssac --only dataset=BCWD
	$(SLICE) imputers-mixed --check results/ssac --only dataset=hepatitis
	$(SLICE) text-names text-few-labels --check results/text --only dataset=trec6

# Installs ssac as users do, on $(PYTHON), with the highest or lowest-direct versions of its dependencies.
RESOLUTION ?= highest
check-install: $(BIN)/uv
	UV=$(abspath $(BIN)/uv) scripts/check_install.sh $(PYTHON) $(RESOLUTION)

bench: .venv/.installed-bench
	$(BIN)/python -m scripts.bench $(TOPICS) $(FLAGS)

# On Python 3.11 the newest anndata would hold pandas back.
lock: $(BIN)/uv
	echo 'pandas>=3' | $(BIN)/uv pip compile pyproject.toml --constraint - --all-extras --universal --python-version 3.11 --quiet \
		--no-header --no-annotate --output-file requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.installed-dev: EXTRAS := [dev,dask,anndata,pyreadstat]
.venv/.installed-bench: EXTRAS := [bench,anndata,pyreadstat]
.venv/.installed .venv/.installed-dev .venv/.installed-bench: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint requirements.lock --editable ".$(EXTRAS)"
	@touch $@

.venv-torch/.installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-torch
	$(BIN)/uv pip install --quiet --python .venv-torch --constraint requirements.lock --editable . "setfit>=1.2,<2"
	@touch $@

.venv-screening/.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-screening
	$(BIN)/uv pip install --quiet --python .venv-screening --editable . asreview==3.0.8 psutil
	@touch $@
