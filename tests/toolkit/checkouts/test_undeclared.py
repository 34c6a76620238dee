from toolkit.checkouts.python.undeclared import required_imports, undeclared


def test_optional_and_relative_imports_are_not_required():
    source = (
        b"import a.b, c\nfrom d.e import f\nfrom . import g\ndef h():\n    import i\n"
        b"try:\n    import j\nexcept ImportError:\n    pass\nif TYPE_CHECKING:\n    import k\n"
    )
    assert required_imports(source) == {"a", "c", "d", "i"}
    assert required_imports(b"def (") == set()


def test_a_module_is_declared_by_its_package_or_by_one_that_needs_it(tmp_path):
    packages = {"Web_Kit": ("web", "parser>=1"), "parser": ("parse", ""), "PyYAML": ("yaml", "")}
    for name, (module, needs) in packages.items():
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nRequires-Dist: {needs}\n")
        (info / "RECORD").write_text(f"{module}/__init__.py,,\n")
    modules, sites = ["web", "parse", "yaml", "absent"], [str(tmp_path)]
    assert undeclared(modules, sites, 'dependencies = ["web-kit==1"]') == {"yaml": "pyyaml"}
