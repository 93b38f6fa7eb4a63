"""One row of the table."""
from dataclasses import dataclass


def number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.4g}"


@dataclass
class Figure:
    name: str
    ours: float
    theirs: float | None  # None if no peer has such a figure
    target: str = ""  # empty for a figure that is only reported
    is_met: bool = True

    def row(self) -> str:
        theirs = "" if self.theirs is None else number(self.theirs)
        ratio = f"{self.ours / self.theirs:.3g}" if self.theirs and self.theirs > 0 else ""
        met = "" if not self.target else "yes" if self.is_met else "NO"
        return f"| {self.name} | {number(self.ours)} | {theirs} | {ratio} | {self.target} | {met} |"
