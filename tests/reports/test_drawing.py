from llconform.reports.drawing import draw


def test_blocks_that_the_entry_does_not_reach_are_marked_dead():
    drawing = draw({"entry": ["exit", "undefined"], "dead": ["dead", "exit"], "exit": []})
    assert [box.label for box in drawing.boxes if box.is_dead] == ["dead"]
    assert len(drawing.edges) == 3
