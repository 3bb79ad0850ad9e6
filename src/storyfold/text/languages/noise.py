"""Words that say nothing of a text's subject.

SimHash drops them, so these lists are part of the fingerprint scheme and must not change.
"""

ENGLISH = """
a about after all also am an and any are as at be because been before being between both but by
can could d did do does for from had has have he her here him his how i if in into is it its just
ll m me more most my no nor not of off on only or other our out over re s said says she should so
some such t than that the their them then there these they this those through to too under up ve
very was we were what when where which while who whom why will with would you your
""".split()

# Particles and endings, as the character pairs that they make.
KOREAN = """
있다 했다 한다 된다 됐다 이다 였다 없다 니다 습니 입니 합니 있습 했습 으로 에서 에게 에는 에도 까지
부터 보다 하는 하고 하며 하기 하지 해야 했고 했던 있는 있고 있어 있을 없는 되는 이라 라고 라며 다고
다는 다며 면서 지만 것으 것이 것은 것을 들이 들은 들을 들의 대한 대해 위한 위해 통해 따라 또한 그리
리고 그러 러나
""".split()

# Function characters. No term spans one.
CHINESE = "的了是在和与與也都就而及着著或被把这這那之我你他她它们們"
