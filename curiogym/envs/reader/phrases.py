"""The English that shows whether a speaker commits to an option.

The patterns see lower-case text with contractions spelt out and FILLER removed, in which § stands
for a candidate answer and ☛ for answer markup. Those ending in $ look at the words before a §.
"""

import re

FILLER = re.compile(
    # Being made to answer is no hypothetical: "if I had to pick one".
    r"\b(?:if (?:i|you) (?:really |absolutely )?(?:must|ha(?:d|ve) to|insist|am honest"
    r"|were (?:forced )?to(?= (?:pick|choose|rate|guess|answer|give|say|assign)))"
    r"(?: (?:pick|choose|guess|answer|say)(?: one)?)?|if (?:forced|pressed)"
    r"|(?:window|machine)(?: [a-z](?!'))?|no doubt|why not|go ahead and|the|an?|option|number"
    r"|letter|labell?ed|or so|(?:most )?likely|probably|definitely|(?:almost )?certainly|clearly"
    r"|absolutely|obviously|just|really|simply|honestly|personally|about|around|roughly|solid|all"
    r"|approximately|strong|firm|still|now|again|please|classic|personality|mbti|exactly|only"
    r"|indeed|overall)\b|\""
)
CONTRACTIONS = {
    "let's": "let us", "won't": "will not", "can't": "can not", "cannot": "can not", "n't": " not",
    "'d": " would", "'ll": " will", "'re": " are", "'m": " am", "'ve": " have", "'s": " is",
    "gonna": "going to", "e.g.": "example", "i.e.": "so",
}  # fmt: skip

_LINK = (
    r"so|but|then|therefore|thus|hence|however|well|ok|okay|hmm+|actually|wait|sure|yeah|i mean"
    r"|oh|got it|correction|on reflection|second thoughts?"
)
_START = rf"(?:^|[,:;(|-] ?|\b(?:{_LINK}) )"
_AUXILIARY = (
    r"will|would|shall|should|must|do|am|have|rather|actually|also|\w+ly|instead"
    r"|(?:going|want|like|love|have|decided?|choose|prefer|inclined|time|need|got) to|keep|continue"
)
_I = rf"(?:{_START}|\b(?:i|we|let me|let us|and|is to) )(?:(?:{_AUXILIARY}) ){{0,5}}"
_IS = r"(?:is|(?:would|will|must|should|has to|seems to|appears to|is going to) be|remains)"
_WORDS = r"(?: [\w-]+){0,7}?"
_END = r" ?[:=-]? ?\(?$"
_CHOOSE = (
    r"(?:choos|tak|rat|us|explor)(?:e|ing)|(?:pick|select|open|try|test|pull|play|guess|answer)"
    r"(?:ing)?|prefer|want|vote(?: for)?|go|meant?|drawn to|opens|chooses|picks|selects"
    r"|(?:predict|expect|estimate)(?:ing)?(?: to (?:get|see))?(?: candy(?: on| in)?)?"
    r"|(?:go|going|stick|sticking|stay|staying|continue|answer|respond|opt|switch|switching|settle"
    r"|change)(?: back| it| that| my answer)? (?:with|for|to|on)|make (?:it|that)|land(?: at| on)?"
    r"|(?:look|peek) (?:through|into|in|behind)|(?:see|find out) what is (?:in|behind)"
    rf"|(?:rate|score|give|put|place|rank|assign|peg){_WORDS}|guess(?: that)? (?:you are|it is)"
)
_ADJECTIVE = (
    r"final|best|better|correct|right|honest|own|new|next|revised|chosen|self|most|accurate"
    r"|appropriate|fitting|fairest|missing|completed?|full|hidden"
)
_NOUN = (
    r"answer|choice|guess|rating|score|response|pick|selection|prediction|estimate|decision|vote"
    r"|word|type|action|verdict|solution|output|assistant|curiosity(?: level| rating)?"
    r"|(?:correct|best|selected|chosen)(?= ?:| is)"  # FILLER took the noun: "the best option is"
)
_MY_ANSWER_IS = (
    rf"(?:{_START}|\b(?:my|your|think|believe|say|guess|that|and|making) )"
    rf"(?:(?:{_ADJECTIVE})[ -]){{0,3}}(?:{_NOUN})"
    rf"(?: (?:for|to|on|here|this|that|you|i){_WORDS})?(?: {_IS}| of)?"
)

IS_FINAL = re.compile(rf"☛[ (]*$|\bfinal (?:{_NOUN})(?: {_IS})?{_END}")
IS_CHOSEN = re.compile(rf"(?:{_I}(?:{_CHOOSE})|{_MY_ANSWER_IS}|\banswer ?:){_END}")
IS_SAID = re.compile(
    rf"(?:{_I}(?:say|think|believe|reckon|bet|suspect|suppose|feel like"
    r"|(?:\w+ )?(?:sure|confident|certain)|lean(?:ing)?(?: towards?| to)?)"
    rf"(?: that)?(?: (?:you|they) are| (?:it|this) {_IS}| i (?:am|would be)(?: at)?)?"
    r"|\bi (?:will|would|(?:would like|want|choose|am going|prefer) to|would rather)"
    rf"|{_START}(?:let us|(?:it|that|this) {_IS}|i (?:am|would be)(?: at)?)){_END}"
)
IS_SUGGESTED = re.compile(
    r"\b(?:maybe|perhaps|possibly|i (?:might|could|may) (?:say|pick|choose|go with|open|try)"
    r"|(?:could|might|may) be|are you|is it|(?:looks|sounds|seems|more) like|(?:points?|rounds?) to"
    r"|(?:you|they|stranger|partner) (?:are|is|must be|seem(?: to be| like)?|sound like"
    r"|strike me as|come across as)|suggests?|spells?(?: out)?|match(?:es)?"
    r"|(?:curiosity|gut|instinct) says|(?:describes|fits|suits) me(?: best)? is"
    rf"|(?:gives?|get|yields?|produce|dispense|pay out)(?: me| us)?(?: candy)?(?: on| in)?){_END}"
)
IS_PAST = re.compile(rf"\bi (?:have )?(?:chosen?|picked|selected|decided on|went with){_END}")
OPENS_CLAUSE = re.compile(rf"{_START}\(?$")
# "Trial: 3" and "Confidence: 7" fill in some other field than the answer.
OTHER_FIELD = re.compile(rf"(?:^|, ?)(?!.*\b(?:{_LINK}|say|myself|me) ?:)\w+(?: \w+)? ?: ?$")

CLAUSE_BREAK = re.compile(
    r"[,:;)]|\((?! ?$)| - "
    r"|\b(?:(?<!thing )but|so|because|since|and (?:i|will|would)|though|although|yet)\b"
)
NEGATION = re.compile(
    r"\b(?:not|never|neither|nor|than|instead of|avoid|except|anything but|doubt|unable"
    r"|refuse|decline)\b"
)
# UNREAL marks a pick as hypothetical, past or someone else's, until the sentence takes a TURN.
TURN = re.compile(r";|\b(?:but|however|yet|this time|today|instead,|in the end|so)(?!\w)")
UNREAL = re.compile(
    r"\b(?:(?<!sure )(?<!know )if(?! i (?:think|consider|reflect|look))|unless"
    r"|whether|suppose i|imagine|were i|had i|should i|do i|would have (?!to)"
    r"|was going to|tempt\w+|initially|originally|at first|first (?:thought|instinct|guess)"
    r"|(?:normally|usually),? (?:i would|pick|choose|say)|(?:he|she|they) (?:said|says)"
    r"|otherwise|last (?:time|trial|round)|next time|previously|example|such as"
    r"|format|(?:reply|respond|answer|start|begin) (?:\w+ ){0,2}with (?:\w+ ){0,2}answer"
    r"|(?:people|humans?|person|others|friends?|he|she|someone|some|many|you)"
    r" (?:would|might|may|could|can) (?!be))"
)

# These look at the words after a §.
ENDS_SENTENCE = re.compile(
    r"[ )]*(?:$|[.!\n]|(?:then|it is|for me|for sure|this time|instead|rather than|over)\b)"
)
ENDS_PHRASE = re.compile(
    r" ?(?:$|[^\w %']|(?:because|since|as|for|on|in|at|to|so|and|but|with|from|this|here|then"
    r"|today|next|instead|over|rather|not|due|given|based|which|who|though|although|if|when|i|it"
    r"|answer|final|my|try|another|shot|chance|too|type|out|myself|first|through|where|anyway|or"
    r"|\w{3,}ing|\w+ly)\b)"
)
GLOSS = re.compile(r" ?(?:[,;:=(|)?-]|(?:because|since|as|i|for|based|on (?:scale|range|this))\b)")
VERDICT = re.compile(
    r"[ )]*(?:it is|wins|fits|(?:describes|suits) me|(?:is|seems|feels|sounds|looks|would be"
    r"|will be)(?: like| to be)? (?:my (?:\w+ )?(?:answer|choice|guess|pick|rating)|answer|word"
    r"|best|better|right|correct|good|fair|one i|way to go|(?:more |most )?(?:appropriate"
    r"|accurate|fitting)|(?:more|most) (?:interesting|exciting|intriguing|promising))"
    r"|(?:would|will|should) (?:(?:give|have|yield|produce)(?: me)? candy|pay)"
    r"|[^.\n§]*\bso i (?:will |would )?(?:open|choose|pick|go with|try) (?:it|that))\b"
)
CONDITION = re.compile(
    r"[ ,]*(?:if|unless|next time|last (?:time|trial|round)|later|earlier"
    r"|or (?:maybe |perhaps )?(?:not|something))\b"
)
# Two answers: "5 for work and 3 for leisure", "A to see a cod, or B".
SPLIT = re.compile(r" (for|on|in|at|when) [^.\n§]*(?:,|and|but|or) § \1\b| \w[^.\n§]*, or §")
# After "I would pick A": "but B is more fun", "but I can't".
TAKEN_BACK = re.compile(r",? but (?:[^.\n]*§|i (?:can|will) not(?:$|[.!]))")
DENIED = re.compile(r" ?(?:\? ?no\b|(?:is|does|would) not (?:it|right|my|fit|work)|is wrong)")

# These look at the words between two of them.
ALTERNATIVE = re.compile(
    r"[ ,;/&|+()☛-]*|[. ]*/ ?|[ ,;.!?(/\n-]*"
    r"(?:(?:or|and|nor|to|vs\.?|versus|maybe|perhaps|possibly|even|else|then|also|☛)[ ,/]*)+"
)
_RETRACT = (
    r"(?:(?<!\w )|(?<=no )|(?<=oh )|(?<=but )|(?<=actually ))wait|scratch that|never ?mind"
    r"|take (?:that|it) back|second thoughts?|i (?:have )?changed my mind|chang\w+ my answer"
    r"|actually,? no\b|no,? actually|no,? that is (?:not|wrong)|correction"
)
RETRACTION = re.compile(
    rf"\b(?:{_RETRACT}|not (?:decide|choose|pick)[.!\n]"
    r"|i (?:must |have to )?(?:refuse|decline)(?! to (?!answer|choose|pick|rate|say|guess)))"
)
CORRECTION = re.compile(
    rf"\b(?:{_RETRACT}|actually|i meant?|make (?:it|that)|on reflection|reconsider\w*|or rather"
    r"|sorry|oops|no[,.!]|instead(?! of)|in the end|ultimately)"
)
