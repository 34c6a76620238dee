import random

import pytest

from toolkit.shell.commands import runs_tests

RUNNING = r"""pytest
.venv/bin/pytest -q tests/test_a.py::test_b 2>&1 | tail -20
cd server && PYTHONPATH=. python3.12 -X dev -m pytest -x
python -m unittest discover -v
python manage.py test shop
timeout -k 5 60 env -u CI A=1 uv run --with pytest-cov pytest
poetry run coverage run -m pytest
python -m coverage run --source app -m unittest
bash -lc 'cd web; npm test'
(cd web && npm run test:unit -- --watch=false)
npm --prefix web t
pnpm -r test
yarn jest
pnpm exec vitest run
npx -y vitest@3 run
node --test
node node_modules/jest/bin/jest.js
go test ./... -run TestA
cargo +nightly test --lib
cargo nextest run
./mvnw -q -pl core verify
./gradlew :app:test
make -j 4 -C lib test
tox -e py311
bundle exec rspec
if pytest; then echo ok; fi
for n in 1 2; do pytest; done
out=$(pytest -q)
echo "result: $(pytest -q | tail -1)"
sh run_tests.sh
>log pytest""".splitlines()

NOT_RUNNING = r"""cat test_x.py
echo pytest
echo "a && pytest"
echo '$(pytest)'
test -f x
[ -d tests ] && ls tests
pip install pytest
uv add --dev pytest
yarn add jest
npm install --save-dev vitest
npm run build
pytest --version
python -m pytest --collect-only -q
python -c "import pytest"
python -m pip install pytest
which pytest
command -v pytest
git commit -m "make test pass; pytest"
grep -rn "go test" .
ls # && pytest
cargo test --no-run
cargo build --tests
go vet ./...
mvn package -DskipTests
gradle build -x test
make -n test
make -C test clean
make clean-test
npm run build:test
echo a > pytest
ruff check tests""".splitlines()


@pytest.mark.parametrize(
    "command", [*RUNNING, "cat <<EOF >a\nx\nEOF\npytest", "uv run \\\n pytest"]
)
def test_a_line_that_runs_tests_is_recognised(command):
    assert runs_tests(command)


@pytest.mark.parametrize("command", [*NOT_RUNNING, "", "cat > run.sh <<'EOF'\npytest\nEOF"])
def test_a_line_that_only_mentions_tests_is_not(command):
    assert not runs_tests(command)


def test_whatever_follows_a_test_run_it_is_still_one():
    chance = random.Random(1)
    pieces = [*" \n'\"\\;&|()<>`$#-", "<<A", "sh -c", "env", "timeout", "npm", "run", "make", "''"]
    for _ in range(2000):
        assert runs_tests("pytest; " + " ".join(chance.choices(pieces, k=chance.randrange(12))))
