"""Results as Markdown and as JSON."""

from dataclasses import dataclass, field

from .parts import Json

Cell = str | float | None  # None stands for a run that failed or was not asked for


def cell_text(cell: Cell) -> str:
    """Counts are given whole, and measurements to three digits."""
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return cell.replace("|", "\\|")
    if isinstance(cell, int) or 999.5 <= abs(cell) < 1e9:
        return f"{cell:,.0f}"
    return f"{cell:.3g}".replace("e-0", "e-")


def ratio(above: float | None, below: float | None) -> float | None:
    return None if above is None or not below else above / below


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]] = field(default_factory=list)

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *([cell_text(cell) for cell in row] for row in self.rows)]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def json(self) -> Json:
        return {"title": self.title, "rows": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}
