from crawls import grouped as grouped
