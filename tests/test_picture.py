import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from harvester.graph import building, picture
from harvester.graph.layout import Link, arrange
from harvester.trace import events

SVG = "{http://www.w3.org/2000/svg}"


def drawn(*steps, names=("a", "b")):
    """Each step is the column that it writes, its function, and the numbers of the columns that it reads."""
    columns = [(name, number) for number, name in enumerate(names)]
    trace = [events.Ini(event="ini", table=0, columns=columns, kinds=["number"] * len(names), file="data/t.csv")]
    for number, (name, function, *read) in enumerate(steps, start=len(names)):
        operands = [(str(position), column) for position, column in enumerate(read)]
        place = {"file": "main.py", "cell": None, "line": number}
        trace.append(events.Call(event="call", function=function, ics=operands[::-1], oos=[number]))
        trace.append(events.Set(event="set", name=name, table=0, object=number, column=number, **place))
    graph = building.build(trace, with_tables=True)
    building.eliminate_objects(graph)
    return ElementTree.fromstring(picture.to_svg(graph))


def boxes(svg):
    return [[text.text for text in box.iter(SVG + "text")] for box in svg.findall(f"*[@id='flow']/{SVG}g")]


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)).filter(lambda ends: ends[0] < ends[1]), max_size=30))
def test_no_line_runs_behind_a_box_and_no_boxes_overlap(edges):
    sizes = {node: (40 + 9 * node, 20 + 3 * node) for node in range(12)}
    layout = arrange(sizes, [Link(*ends) for ends in edges])

    def covers(node, x, y, width, height):
        (x0, y0), (width0, height0) = layout.centres[node], sizes[node]
        return abs(x - x0) < (width + width0) / 2 - 0.01 and abs(y - y0) < (height + height0) / 2

    assert not any(covers(one, *layout.centres[other], *sizes[other]) for one, other in combinations(sizes, 2))
    for route in layout.routes.values():
        points = [point for stretch in route for point in stretch]
        for (x1, y1), (x2, y2) in pairwise(points):
            assert x2 > x1 - 0.01
            assert not any(covers(node, (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, abs(y2 - y1)) for node in sizes)


def test_operands_arrive_at_numbered_ports():
    svg = drawn(("ratio", "truediv", 1, 0))
    assert ["truediv", "1", "2"] in boxes(svg)
    flow = svg.find("*[@id='flow']")
    heights = {text.text: float(text.get("y")) for text in flow.iter(SVG + "text")}
    lines = [[float(each) for each in re.findall(r"[\d.]+", line.get("d"))] for line in flow.findall(SVG + "path")]
    for line, column, port in zip(lines, "ba", "12", strict=False):
        assert abs(line[1] - heights[column]) < 5 and abs(line[-2] - heights[port]) < 5


def test_versions_of_a_column_differ():
    found = boxes(drawn(("a", "log", 0), ("a", "abs", 2)))
    assert [note for name, *note in found if name == "a"] == [["t.csv"], ["v2, line 2"], ["v3, line 3"]]


def test_a_table_is_drawn_only_for_a_column_with_no_traced_input():
    svg = drawn(("c", "log", 0), ("guess", "<model>"))
    assert boxes(svg).count(["tbl0"]) == 1
    for part in ("flow", "legend"):
        assert len(svg.findall(f"*[@id='{part}']/*[@stroke-dasharray]")) == 1


def test_names_stay_text():
    svg = drawn(("</text><script>\x00", "<b>&", 0), names=['"><a>'])
    assert [box[0] for box in boxes(svg)] == ['"><a>', "<b>&", "</text><script>"]


def test_an_empty_or_a_huge_graph_is_drawn():
    assert boxes(drawn()) == []
    svg = drawn(*[("a", "add", 0, number) for number in range(1, 600)])
    assert len(boxes(svg)) == picture.MOST_BOXES and "Only the first" in "".join(svg.itertext())
