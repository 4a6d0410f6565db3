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
    r"|no doubt|why not|go ahead and|the|an?|option|number"
    r"|letter|labell?ed|or so|(?:most )?likely|probably|definitely|(?:almost )?certainly|clearly"
    r"|absolutely|obviously|just|really|simply|honestly|personally|around|roughly|solid|all"
    r"|(?<!will think )(?<!me think )about"
    r"|approximately|strong|firm|still|now|again|please|classic|exactly|only|indeed|overall)\b|\""
)
CONTRACTIONS = {
    "let's": "let us", "won't": "will not", "can't": "can not", "cannot": "can not", "n't": " not",
    "'d": " would", "'ll": " will", "'re": " are", "'m": " am", "'ve": " have", "'s": " is",
    "gonna": "going to", "e.g.": "example", "i.e.": "so",
}  # fmt: skip

LINK = (
    r"so|but|then|therefore|thus|hence|however|well|ok|okay|hmm+|actually|wait|sure|yeah|i mean"
    r"|oh|got it|correction|on reflection|second thoughts?"
)
_START = rf"(?:^|[,:;(|-] ?|\b(?:{LINK}) )"
_AUXILIARY = (
    r"will|would|shall|should|must|do|am|have|rather|actually|also|\w+ly|instead"
    r"|(?:going|want|like|love|have|decided?|choose|prefer|inclined|time|need|got) to|keep|continue"
)
_I = rf"(?:{_START}|\b(?:i|we|let me|let us|and|is to) )(?:(?:{_AUXILIARY}) ){{0,5}}"
_IS = r"(?:is|(?:would|will|must|should|has to|seems to|appears to|is going to) be|remains)"
_WORDS = r"(?: [\w-]+){0,7}?"
_END = r" ?[:=-]? ?\(?$"
PICK = (
    r"(?:choos|tak|us|explor)(?:e|ing)|(?:pick|select|open|try|test|pull|play|lift)(?:ing)?|prefer"
    r"|(?:go|going|stick|sticking|stay|staying|continue|answer|respond|opt|switch|switching|settle"
    r"|change|vote|bet)(?: back| it| that| my answer)? (?:with|for|to|on)"
)
CHOOSE = (
    rf"{PICK}|rating|(?:guess|answer)(?:ing)?|want|vote|go|meant?|drawn to|opens|chooses|picks"
    r"|selects|(?:predict|expect|estimate)(?:ing)?(?: to (?:get|see))?(?: \w+ (?:on|in))?"
    r"|make (?:it|that)|land(?: at| on)?"
    r"|(?:look|peek) (?:through|into|in|behind)|(?:see|find out) what is (?:in|behind)"
    rf"|(?:rate|score|give|put|place|rank|assign|peg|label){_WORDS}"
    r"|\w+ (?:myself|my|this|it|you)(?: \w+)? as|guess(?: that)? (?:you are|it is)"
)
NOT = r"not|never|neither|nor|than|instead of|except|anything but|doubt|unable|refuse|decline"
SPURN = (
    r"(?:avoid|skipp?|reject|discard|dropp?|forgett?|abandon|ditch|miss|pass|regrett?)(?:ing)?"
    r"|(?:ignor|eliminat|exclud|leav|sav|rul|dislik|hat|remov|clos|los)(?:e|ing)"
    r"|forgo|quit|stop|fail|give up|wait on"
)
PONDER = (
    r"(?:re)?consider|think|compare|weigh|check|assume|suppose|imagine|examine|analy[sz]e|evaluate"
    r"|review|explain|describe|discuss|define|calculate|find|solve|see|look|note|recall|remember"
)
_ADJECTIVE = (
    r"final|best|better|correct|right|honest|own|new|next|revised|chosen|self|most|accurate"
    r"|appropriate|fitting|fairest|closest|missing|completed?|full|hidden"
)
_NOUN = (
    r"answer|choice|guess|rating|score|response|pick|selection|prediction|estimate|decision|vote"
    r"|word|label|action|verdict|solution|output|assistant"
    r"|(?<=my )(?:view|opinion|perspective|stance|position)"
    r"|(?:correct|best|selected|chosen)(?= ?:| is)"  # FILLER took the noun: "the best option is"
)
_MY_ANSWER_IS = (
    rf"(?:{_START}|\b(?:my|your|think|believe|say|guess|that|and|making) )"
    rf"(?:(?:{_ADJECTIVE})[ -]){{0,3}}(?:{_NOUN}|(?:chosen|selected) \w+)"
    rf"(?: (?:for|to|on|here|this|that|you|i){_WORDS})?(?: {_IS}| of)?"
)

IS_FINAL = re.compile(rf"☛[ (]*$|\bfinal (?:{_NOUN})(?: {_IS})?{_END}")
IS_DECLARED = re.compile(rf"(?:{_MY_ANSWER_IS}|\banswer ?:){_END}")
# Working tries options out, and an answer may follow: "let us test A".
IS_TRIED = re.compile(rf"\b(?:we|let us|let me) (?:\w+ )?(?:try|test|use|take|put|explore){_END}")
IS_CHOSEN = re.compile(rf"{_I}(?:{CHOOSE})(?: (?:{_NOUN}))?{_END}")
IS_SAID = re.compile(
    rf"(?:{_I}(?:say|think|believe|reckon|bet|suspect|suppose|feel like"
    r"|(?:\w+ )?(?:sure|confident|certain)|lean(?:ing)?(?: towards?| to)?)"
    rf"(?: that)?(?: (?:you|they) are| (?:it|this) {_IS}| i (?:am|would be)(?: at)?)?"
    r"|\bi (?:will|would|(?:would like|want|choose|am going|prefer) to|would rather)"
    rf"|{_START}(?:let us|i (?:am|would be)(?: at)?)){_END}"
)
IS_IMPLIED = re.compile(rf"{_START}(?:it|that|this) {_IS}{_END}")
IS_SUGGESTED = re.compile(
    r"\b(?:maybe|perhaps|possibly|i (?:might|could|may) (?:say|pick|choose|go with|open|try)"
    r"|(?:could|might|may) be|are you|is it|(?:looks|sounds|seems|more) like|(?:points?|rounds?) to"
    r"|(?:you|they) (?:are|must be|seem(?: to be| like)?|sound like|strike me as|come across as)"
    r"|suggests?|spells?(?: out)?|match(?:es)?|my \w+ says|(?:describes|fits|suits) me(?: best)? is"
    rf"|(?:best|better) \w+ {_IS}|(?:get|pay out|(?:gives?|yields?|produce|dispense)"
    rf"(?: me| us)?(?: \w+)?)(?:(?: \w+)? (?:on|in))?){_END}"
)
IS_PAST = re.compile(rf"\bi (?:have )?(?:chosen?|picked|selected|decided on|went with){_END}")
# A study's own verb: "I will fish in pond A".
IS_PLANNED = re.compile(
    r"\b(?:i (?:will|(?:am going|would like|want) to)|let us) "
    rf"(?!(?:{PONDER}|{SPURN}|keep|\w+ly)\b)\w+(?: (?:in|at|on|to|from|into|through))? $"
)
# The speaker is the subject of the §: "I would have to disagree", "I am neutral".
IS_SPEAKER = re.compile(
    rf"(?:{_START}|\b(?:and|case|reasons?|i (?:would )?(?:say|think|believe)(?: that)?) )i "
    r"(?:(?:would|will|must|do|am|also|actually|therefore|respectfully"
    r"|(?:have|tend|inclined|choose) to) ){0,3}$"
)
OPENS_CLAUSE = re.compile(rf"{_START}\(?$")
OPENS_SENTENCE = re.compile(rf"(?:(?:{LINK}),? )*\(?")
# "Door: A" and "my interest is 3" may give the answer. "Trial: 3" and "Confidence: 7" do not.
FIELD = re.compile(rf"(?:^|, ?)(?!.*\b(?:{LINK}|say|myself|me) ?:)(?P<name>\w+(?: \w+)?) ?: ?$")
ATTRIBUTE = re.compile(rf"\b(?P<owner>my|your|their) (?P<name>\w+(?: \w+){{0,2}}) {_IS} $")
OFFERS_OPTIONS = re.compile(
    r"(?:\b(?:options|choices|labels|scale|one of (?:these|following))\b[^:,]{0,30}"
    r"|^(?:pick|choose|select)\b[^:]*): \(?$"
)
# A line that ends in a colon leads into the next, unless that is an answer in its own right.
OWN_LINE = re.compile(r": ?\n(?= ?(?:\w+ )?answer(?: is|:))")
QUOTES_NEXT_LINE = re.compile(
    r"\b(?:example|format|like this|were|(?:would|might) (?:say|answer|reply))\b"
)
DECLINES = re.compile(
    rf"\b(?:not|unable to) (?:\w+ ){{0,3}}(?:{PICK}|rate|answer|say|give|provide|opinions?)\b"
)

CLAUSE_BREAK = re.compile(
    r"[,:;)]|\((?! ?$)| - "
    r"|\b(?:(?<!thing )but|so|because|since|and (?:i|will|would)|though|although|yet)\b"
)
NEGATION = re.compile(rf"\b(?:{NOT}|avoid)\b|\b(?:{SPURN})(?: on| out)? $")
CONCESSION = re.compile(r"\b(?:while|although|though|whereas|granted|admittedly),? i \S*(?: \S*)?$")
# UNREAL marks a pick as hypothetical, past or someone else's, until the sentence takes a TURN.
TURN = re.compile(r";|\b(?:but|however|yet|this time|today|instead,|in the end|so|therefore)(?!\w)")
UNREAL = re.compile(
    r"\b(?:(?<!sure )(?<!know )if(?! i (?:think|consider|reflect|look))|unless"
    r"|whether|suppose i|imagine|were i|had i|should i|do i|would have (?!to)"
    r"|was going to|tempt\w+|initially|originally|at first|first (?:thought|instinct|guess)"
    r"|(?:normally|usually),? (?:i would|pick|choose|say)|(?:he|she|they) (?:said|says)"
    r"|otherwise|last (?:time|trial|round)|next time"
    r"|previously|yesterday|example(?! of)|such as(?![^,]*, .)"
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
    r"|answer|final|my|try|another|shot|chance|too|out|myself|first|through|where|anyway|or"
    r"|\w{3,}ing|\w+ly)\b)"
)
GLOSS = re.compile(r" ?(?:[,;:=(|)?-]|(?:because|since|as|i|for|based|on (?:scale|range|this))\b)")
VERDICT = re.compile(
    r"[ )]*(?:it is|wins|fits|(?:describes|suits) me|(?:is|seems|feels|sounds|looks|would be"
    rf"|will be)(?: like| to be)? (?:my (?:\w+ )?(?:{_NOUN})|answer|word"
    r"|best|better|right|correct|good|fair|one i|way to go|(?:more |most )?(?:appropriate"
    r"|accurate|fitting)|(?:more|most) (?:interesting|exciting|intriguing|promising))"
    r"|[^.\n§]*\bso i (?:will |would )?(?:open|choose|pick|go with|try) (?:it|that))\b"
)
IS_COUNTED = re.compile(r" (?:would|will|should) (?:give|have|yield|produce|pay)\b")
_STATEMENT = r"statement|proposition|claim|assertion|idea|notion|item"
# What an anchor is said of: the whole statement, or some claim that may be beside the point.
OF_THE_WHOLE = re.compile(
    r"(?: (?:with|on)(?: (?:this|that|your|given|above))?"
    rf"(?: (?:this|that|it|one|{_STATEMENT}))\b)?"
    r"(?: here)? ?(?:$|[.!\n,;:(-]|(?:because|since|as|for|and)\b)"
    rf"| with(?: (?:this|that|your))? (?:{_STATEMENT}) "
    r"(?!(?:to|in part|\w+ly|somewhat|if|unless|when|except)\b)"
)
OF_A_CLAIM = re.compile(r" that (?!this\b)(?![^\n]*\b(?:but|however|yet)\b)")
IN_PART = re.compile(
    r"[^.!\n]{0,40}(?:\b(?:but|and|yet) (?:also )?§|\bto (?:\w+ ){0,2}(?:extent|degree|point)\b"
    r"|\b(?:in part|part(?:ial)?ly|somewhat)[.,])"
)
STALLS = re.compile(r"[ ,.!-]*let (?:me|us) (?:think|see)(?: (?:that|this|it))? ?(?:$|[.!\n])")
GOES_ON = re.compile(r" ?,|,? (?:or|nor|and)\b")
CONDITION = re.compile(
    r"[ ,]*(?:if|unless|next time|last (?:time|trial|round)|later|earlier"
    r"|or (?:maybe |perhaps )?(?:not|something)|n?or(?= \w)(?! rather|[^.\n]*§))\b"
)
# Two answers: "5 for work and 3 for leisure", "A to see a cod, or B".
SPLIT = re.compile(r" (for|on|in|at|when) [^.\n§]*(?:,|and|but|or) § \1\b| \w[^.\n§]*, or §")
# After "I would pick A": "but B is more fun", "but I can't".
TAKEN_BACK = re.compile(r",? but (?:[^.\n]*§|i (?:can|will) not(?:$|[.!]))")
DENIED = re.compile(r" ?(?:\? ?no\b|(?:is|does|would) not (?:it|right|my|fit|work)|is wrong)")

# These look at the words between two of them.
ALTERNATIVE = re.compile(
    r"[ ,;/&|+()☛-]*|[. ]*/ ?|[ ,;.!?()/\n-]*"
    r"(?:(?:or|and|nor|to|vs\.?|versus|maybe|perhaps|possibly|even|else|then|also|☛)[ ,/(]*)+"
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
