"""Parses a shell script into the commands that it holds.

tree-sitter-bash is not used here: it can attach a line to the pipeline above it without reporting
an error, and misses substitutions in here-documents. Either would let a command through unjudged.
"""

from __future__ import annotations

import re

from toolkit.shell.lexer import WORD_ENDS, Lexer
from toolkit.shell.syntax import (
    Assignment,
    Block,
    Command,
    Function,
    Node,
    Pipeline,
    Redirect,
    Script,
    Text,
    Word,
)

_REDIRECT = r"(\d{0,4}|\{\w+\})(<<<|<<-?|&>>?|>>|[<>]&|>\||<>|[<>](?!\())"
_REDIRECT_STARTS = tuple("0123456789<>&{")  # Asked first, to spare most calls the compiling.
_CLOSER_OF = {"if": "fi", "while": "done", "until": "done", "{": "}"}
# These only lead to the next command, since every branch counts as running.
_JOINERS = ("then", "elif", "else", "do", "!", "time", "coproc")
_BRANCH_ENDS = (";;", ";&")
_KEYWORDS = {*_CLOSER_OF, *_CLOSER_OF.values(), *_JOINERS}
_KEYWORDS |= {"for", "select", "in", "case", "esac", "function", "[[", "]]"}
_LONGEST_KEYWORD = max(map(len, _KEYWORDS))
_WORD_ENDS_AS_SPACES = str.maketrans(WORD_ENDS, " " * len(WORD_ENDS))


def parse(text: str, depth: int = 0) -> Script:
    return Parser(text, depth).script()


class Parser(Lexer):
    """A recursive descent parser. It raises `UnreadableError` on invalid syntax."""

    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.awaiting_body: list[Redirect] = []

    def script(self, *closers: str) -> Script:
        """Pipelines up to one of `closers`, which is left for the caller."""
        pipelines: Script = []
        with self.nesting:
            while not self.is_closed_by(closers):
                chain = self.chain()
                if self.take("&"):  # What runs in the background cannot change this shell.
                    chain = [[Block(chain, subshell=True)]]
                elif self.peek(2) not in _BRANCH_ENDS:
                    self.take(";")
                pipelines += chain
        return pipelines

    def is_closed_by(self, closers: tuple[str, ...]) -> bool:
        """Whether one of the closers comes next.

        With no closers, the end of the text closes the script.
        """
        self.skip_lines()
        if not self.peek():
            if closers:
                raise self.fail(f"a closing {closers[-1]} is missing")
            return True
        if self.peek(2) in _BRANCH_ENDS:
            return ";;" in closers
        return (")" if self.peek() == ")" else self.keyword()) in closers

    def chain(self) -> Script:
        """Pipelines joined by `&&` and `||`."""
        pipelines = [self.pipeline()]
        while self.take("&&") or self.take("||"):
            self.skip_lines()
            pipelines.append(self.pipeline())
        return pipelines

    def skip_blanks(self) -> None:
        while self.take(" ") or self.take("\t") or self.take("\\\n"):
            pass
        if self.peek() == "#":
            self.position = self.line_end()

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.take("\n"):
            self.pieces.add()
            waiting, self.awaiting_body = self.awaiting_body, []
            for redirect in waiting:
                redirect.target = self.here_document(redirect)
            self.skip_blanks()

    def line_end(self) -> int:
        end = self.text.find("\n", self.position)
        return len(self.text) if end < 0 else end

    def keyword(self) -> str:
        """The keyword that stands at the position, if any. It is not taken."""
        ahead = self.peek(_LONGEST_KEYWORD + 1).translate(_WORD_ENDS_AS_SPACES).partition(" ")[0]
        return ahead if ahead in _KEYWORDS else ""

    def pipeline(self) -> Pipeline:
        nodes = [self.node()]
        while self.peek(2) != "||" and (self.take("|&") or self.take("|")):
            self.skip_lines()
            nodes.append(self.node())
        return nodes

    def node(self) -> Node:
        while (keyword := self.keyword()) in _JOINERS:
            if keyword == "time" and self.text.startswith("time -", self.position):
                break
            self.take(keyword)
            self.skip_lines()
        if keyword == "function":
            self.take(keyword)
            self.skip_blanks()
            return self.function(self.word())
        block = self.block(keyword)
        if block is None:
            return self.command()
        self.skip_blanks()
        while self.redirect(block.redirects):
            self.skip_blanks()
        return block

    def block(self, keyword: str) -> Block | None:
        if (calculation := self.arithmetic()) is not None:
            return Block([], [calculation])
        if self.take("("):
            return Block(self.closed_script(), subshell=True)
        if keyword in ("", "time"):
            return None
        self.take(keyword)
        if keyword in _CLOSER_OF:
            return Block(self.body(_CLOSER_OF[keyword]))
        if keyword in ("for", "select"):
            return self.loop()
        if keyword == "case":
            return self.case()
        if keyword == "[[":
            return self.condition()
        raise self.fail(f"unexpected {keyword}")

    def body(self, closer: str) -> Script:
        script = self.script(closer)
        self.take(closer)
        return script

    def words(self) -> list[Word]:
        words = []
        self.skip_blanks()
        while word := self.word():
            words.append(word)
            self.skip_blanks()
        return words

    def loop(self) -> Block:
        self.skip_blanks()
        calculation = self.arithmetic()
        variable = "" if calculation is not None else spelling(self.word())
        self.skip_lines()
        words = [calculation] if calculation else []
        if self.take("in"):
            words = self.words()
        self.take(";")
        return Block(self.body("done"), words, variable)

    def case(self) -> Block:
        self.skip_blanks()
        block = Block([], [self.word()])
        self.skip_lines()
        if not self.take("in"):
            raise self.fail("case has no in")
        self.skip_lines()
        while self.keyword() != "esac":
            self.take("(")
            block.words += self.words()
            while self.take("|"):
                block.words += self.words()
            if not self.take(")"):
                raise self.fail("a pattern of case has no )")
            block.body += self.script(";;", "esac")
            self.match(r";;&?|;&")
            self.skip_lines()
        self.take("esac")
        return block

    def condition(self) -> Block:
        words = []
        while self.keyword() != "]]":
            if not self.peek():
                raise self.fail("a closing ]] is missing")
            if word := self.word():
                words.append(word)
            else:
                self.pieces.add()
                self.position += 1
        self.take("]]")
        return Block([], words)

    def function(self, name: Word) -> Function:
        self.match(r"[ \t]*\([ \t]*\)")
        self.skip_lines()
        with self.nesting:
            return Function(spelling(name), self.node())

    def command(self) -> Command | Function:
        command = Command()
        start = self.position
        while True:
            self.skip_blanks()
            if self.redirect(command.redirects):
                continue
            word = self.word()
            if not word:
                break
            self.add_word(command, word)
        if self.peek() == "(" and len(command.words) == 1 and self.match(r"\([ \t]*\)"):
            return self.function(command.words[0])
        if self.position == start or self.peek() == "(":
            raise self.fail(f"unexpected {self.peek() or 'end'}")
        return command

    def add_word(self, command: Command, word: Word) -> None:
        first = word[0]
        lead = first.value if isinstance(first, Text) and not first.quoted else ""
        target, equals, value = lead.partition("=")
        name = target.rstrip("+").partition("[")[0]
        appends = target.endswith("+")
        if not (equals and name.isidentifier()):
            command.words.append(word)
        elif not value and len(word) == 1 and self.take("("):
            command.assignments.append(
                Assignment(name, self.array(), is_array=True, appends=appends)
            )
        elif command.words:
            command.words.append(word)
        else:
            rest: Word = [Text(value, quoted=False), *word[1:]]
            command.assignments.append(Assignment(name, [rest], is_array=False, appends=appends))

    def array(self) -> list[Word]:
        items = self.words()
        while self.peek() == "\n":
            self.skip_lines()
            items += self.words()
        if not self.take(")"):
            raise self.fail("an array is never closed")
        return items

    def redirect(self, redirects: list[Redirect]) -> bool:
        """Add the redirection at the position to the list, if one stands there."""
        if not self.text.startswith(_REDIRECT_STARTS, self.position):
            return False
        if not (found := self.match(_REDIRECT)):
            return False
        self.skip_blanks()
        redirect = Redirect(found[1], found[2], self.word())
        if not redirect.target:
            raise self.fail(f"{found[2]} has no target")
        if redirect.operator in ("<<", "<<-"):
            self.awaiting_body.append(redirect)
        redirects.append(redirect)
        return True

    def here_document(self, redirect: Redirect) -> Word:
        delimiter, lines = spelling(redirect.target), []
        while self.peek():
            end = self.line_end()
            line = self.text[self.position : end]
            line = line.lstrip("\t") if redirect.operator == "<<-" else line
            is_nested = self.nesting.count > 1
            if is_nested and line.startswith(f"{delimiter})"):  # As in "$(cat <<EOF ... EOF)".
                self.position = end - len(line) + len(delimiter)
                break
            self.position = end + 1
            if line == delimiter:
                break
            lines.append(f"{line}\n")
        body = "".join(lines)
        if any(part.quoted for part in redirect.target) or not re.search(r"[$`]", body):
            return [Text(body, quoted=True)]
        return Parser(body, self.nesting.count).interpolated("")


def spelling(word: Word) -> str:
    return "".join(part.value for part in word if isinstance(part, Text))
