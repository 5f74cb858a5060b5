"""The node's queue, without a node."""

from textseg_app.pacs.queue import Queue


def test_a_study_is_not_removed_while_a_file_arrives(tmp_path):
    queue = Queue(tmp_path)
    with queue.receiving("1.2", "1.2.3") as draft:
        draft.write_bytes(b"film")
        (study,) = queue.settled(0)
        queue.move(study, "skipped")  # as the worker does, on finding no image yet
        queue.remove_old(0)
    assert [path.read_bytes() for path in queue.images(study["key"]).iterdir()] == [b"film"]
    queue.move(*queue.settled(0), "delivered")
    queue.remove_old(0)
    assert not queue.images(study["key"]).exists()
