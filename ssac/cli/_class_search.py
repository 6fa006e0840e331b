"""The review screen's prompt, which finds a class by part of its name or makes a new one."""

from dataclasses import dataclass

from ssac.datasets.tables.guesses.levels import level_key
from ssac.workflows.sought import class_code

_LONGEST = 100


@dataclass
class ClassSearch:
    classes: list[str]
    is_for_new: bool
    """Whether the name as typed is offered, before the classes that it matches."""
    typed: str = ""
    place: int = 0

    def press(self, key: str, characters: str) -> None:
        if key in ("up", "down"):
            self.place = (self.place + (1 if key == "down" else -1)) % max(1, len(self.choices))
        else:
            added = "".join(filter(str.isprintable, characters))
            self.typed, self.place = self.typed[:-1] if key == "backspace" else (self.typed + added)[:_LONGEST], 0

    @property
    def choices(self) -> list[str]:
        key = level_key(self.typed)
        found = [name for name in self.classes if all(word in level_key(name) for word in key.split())]
        found.sort(key=lambda name: (name != self.typed, level_key(name) != key, not level_key(name).startswith(key)))
        new = [self.typed.strip()] if key and class_code(self.classes, self.typed) is None else []
        if self.is_for_new:
            return new + found if key else []
        return found

    @property
    def choice(self) -> str | None:
        return next(iter(self.choices[self.place :]), None)
