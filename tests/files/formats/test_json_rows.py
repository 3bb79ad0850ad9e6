import pandas as pd
import pytest
from crawls import ROWS, stories
from samples import INVENTED_STORIES


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_pandas_json_in_every_orientation(grouped, orient):
    assert (
        stories(grouped("a.json", pd.DataFrame(ROWS).to_json(orient=orient))[0]) == INVENTED_STORIES
    )
