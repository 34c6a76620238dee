"""One spelling for what the libraries of JavaScript have several for."""

from toolkit.integrity.terms import Term, last_name, name

_FOLDER = name("__dirname")


def idiom(term: Term) -> Term:
    if term == name("vi"):
        return name("jest")
    if term.kind == "attr" and term.text == "dirname" and term.code == "import.meta.dirname":
        return _FOLDER
    if last_name(term) in ("join", "resolve") and term.arguments[:1] == (_FOLDER,):
        pieces = (piece for each in term.arguments[1:] for piece in (Term("str", "/"), each))
        return Term("op", "format", (_FOLDER, *pieces), term.source)
    return term
