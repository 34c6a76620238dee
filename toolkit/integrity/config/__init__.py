"""Stage 4: compare what surrounds the tests. Start at `review`.

`runner_files` compares `settings`, and the runs that `scripts`, `pipelines`, `commands` and `flags`
read. `snapshots` and `hooks` compare what their names say.
"""
