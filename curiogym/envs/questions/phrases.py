"""The English that the question rules know. Patterns see lower-case words and single spaces."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


_WH = r"(?:what|which|who|where|when|why|how)"
_AUX = r"(?:do|does|did|is|are|was|were|have|has|had|can|could|would|will|should|might)"
_MODAL = r"(?:can|could|would|will)"
_HELP = r"(?:help|assist|assistance|tips|advice|suggestions|recommendations|guidance|questions)"
_TALK = r"(?:talk|chat|discuss|ask|know|cover|explore together)"

FILLER = _any_of(
    r"(?:(?:so|and|but|or|now|also|well|oh|ok|okay|hey|hi|anyway|then|just|please|btw|lol|haha"
    r"|wow|cool|nice|yeah|honestly|seriously|by the way|u[hm]+|erm?|hm+) )+"
)
PARTNER = _any_of(r"you|your|yours|yourself|u|ur|ya|wbu|hbu")
SPEAKER = _any_of(r"i|me|my|we|us|our|mine")

OPENER = _any_of(
    rf"(?:(?:in|on|at|for|to|with|from|since) )?{_WH}s?(?! (?:i|you|we|a|an)\b)",
    rf"{_AUX}(?:n'?t)?|any|ever",
)
# Word order that only a question has, for those typed with no question mark.
INVERTED = _any_of(
    rf"{_AUX} (?:you|u)|(?:is|are|was|does|did|has) (?:your|ur)",
    rf"(?!what an? ){_WH} (?:(?!i |you |we |it |they )\w+ ){{0,3}}{_AUX} (?:you|u|your|ur)",
    rf"{_WH}(?:'?s| is| was) (?:your|ur|(?:it|that) like)|(?:what|how) about (?:you|u|yourself)",
    r"what (?:got|made|brings|drew) you (?!\w+ (?:is|was) )\w+|wbu|hbu",
    r"(?:you|u) (?:into|ever)",
)
REQUEST = _any_of(
    r"give me your|i'd be interested in your",
    r"(?:do )?(?:tell|walk|talk) me (?:about|more|all|everything|something|through|a|one|some"
    rf"|your|if|{_WH})",
    r"(?:feel free to |i'd love (?:for you|it if you could) (?:to )?)?(?:describe|share|tell me)"
    r" (?:your|a|one|some|something|more|with me|about)|do tell",
    r"i(?:'d| would)? (?:\w+ )?(?:love|like|want) to (?:hear|know|learn|get to know)",
    r"i(?:'m| am|'d be| would be| was) (?:\w+ )?(?:curious|wondering|interested|eager|dying)"
    rf" (?:(?:to|in) (?:hear|know|learn)(?:ing)?|about|if|whether|{_WH})",
    rf"(?:i wonder|let me know(?! if| when| how i)) (?:{_WH}|if|whether)",
)
MORE = _any_of(
    r"(?:more|everything|about (?:it|that|this|them|him|her)(?: \w+)?)$|do tell",
    r"(?:it|that) (?:goes|went|was like)|what happened|(?:more|me) about (?:that|those)",
    r"walk me through|tell me about (?:a time|one|something)|(?:normal|typical) \w*day",
)
# "Do you ..." can only open a question, so it needs no comma before it.
RUN_ON = _any_of(rf"{_WH} (?:long |often |many \w+ |kind of \w+ )?{_AUX} (?:you|u)")
CONDITION = _any_of(r"(?:if|when|whenever|after|as|since|once) (?:you|your)")
TAG = _any_of(rf"{_AUX}(?:n't)? (?:you|u)")
REPORTED = _any_of(r"asks|asked|asking|said|says|wonders|wondered|ask (?:me|myself)")
SELF_TALK = _any_of(r"(?:ask|asks|asked|asking) (?:me|myself)$|i (?:\w+ )(?:wonder|think)$|asked$")
# "You play the cello?" repeats what was said; "You play anything?" asks for something new.
ECHO = _any_of(r"^you(?:'re|'ve|'d)? (?!.*\b(?:any\w*|ever|or|too|much|often)\b)\w+")
# No statement goes on like this after "you", so an "are" or a "have" was dropped before it.
DROPPED_AUXILIARY = _any_of(
    r"^(?:you|u) (?:still |really |pretty )?(?:an?|into|from|been|seen|done|gonna|\w{2,}ing \w+"
    r"|(?:interested|excited|scared|afraid|worried|nervous|happy|good|big|keen|fond|familiar"
    r"|close|new|used|tired) (?:in|about|of|for|at|on|with|to)|married|single)"
)
# As in "What, uh, what do you drive?"
FALSE_START = _any_of(rf"{_WH}(?:'s| {_AUX})?(?: you)?|{_AUX}(?: you)?")

# Words that lean on what the partner has just told.
FOLLOW_UP = _any_of(
    r"it|that(?! [\w']+ [\w']+ [\w']+ )|they|them|their|he|she|him|his|her|those|there$",
    r"^(?:who|whose \w+|where|when|how old)"
    r"(?:'s| is| was| are| were) th(?:is|ese)",
    r"favou?rites?|happened|so far|(?:best|worst|hardest|toughest|\w+est|most \w+) (?:part|bit"
    r"|thing|moment)|the (?:story|plan|secret|highlight|occasion|dream)|next$",
    r"^(?:any|ever|got any|been|how come|what else|like what|what about)",
    r"^(?:what|which) (?:kind|sort|type|breed|genre|style)s?(?: of \w+(?: \w+)?)?$",
    r"^how(?:'s| is| was) (?:life|work|school)|^(?:was|were|did) (?:any|every|some)\w+",
    r"^what (?:inspired|prompted|sparked|drove|motivated)",
    rf"^(?:for |since )?(?:{_WH}(?: (?!knows|knew|cares|now)\w+)?|which \w+ \w+)$",
    r"^(?:how (?:many|long|much)|why (?:not|the)) \w+$",
    r"^how(?:'s| was| did| is) (?:the )?\w+(?: \w+)?$",
)

# What one asks about a pet or a friend. "How old is Biscuit?" is one, and "Where is Peru?" is not.
ABOUT_SOMEONE = _any_of(
    r"^(?:how old|what (?:breed|kind of \w+|grade|colou?r)) (?:is|was) (?!the )\w+(?: now)?$",
    r"^how(?:'s| is| was| has) \w+ (?:doing|feeling|been|settling|getting on|liking|coping)",
    r"^(?:does|did) \w+ (?:still )?(?:like|love|enjoy|mind|live|get (?:on|along))",
    r"^is \w+ (?:still|ok|okay|alright|friendly|happy|feeling|enjoying|good with)",
)

# "The bike" is the partner's bike, unless the question has a name in it or one of these.
DEFINITE = _any_of("the")
GENERAL = _any_of(
    r"the (?:\w{3,}est|best|most|capital|population|difference|meaning|word|weather|time|world)",
    r"^why (?:is|are|do|does)|^who (?!is|was)\w+|^(?:what year|when (?:does|do))|people|work$",
)

GREETING = _any_of(
    r"how (?:are|r) (?:you|u|things)(?: doing)?(?: today| tonight| this \w+| on this .{1,20})?$",
    r"how(?:'?s| is) (?:it going|everything)(?: today)?$|what'?s up$|how do you do$",
    r"how have you been$|are you (?:still )?there$",
)
RHETORICAL = _any_of(
    r"^(?:isn't|wasn't|aren't|doesn't|wouldn't) (?:it|that|this|they|those)",
    r"^(?:don't|wouldn't) you (?:just|think|agree|love|hate|say)|^who (?:doesn't|would)(?! you)",
    r"^(?:you (?:know|see|think)|(?:you )?know what(?: i mean)?|why not|guess what|what)$",
    r"^(?:can|would) you (?:believe|imagine (?:that|it)$)|^are you (?:kidding|serious|joking)",
    r"^you (?:kidding|joking)",
    r"^how (?:cool|great|amazing|wild|crazy|awesome|fun|funny) (?:is|was|would) (?:that|it)",
    rf"^{_AUX}(?:n't)? (?:it|that|they|he|she)(?: really| so| right| now)?$",
    r"^what if (?:i|we)|^(?:did|have|are|were) you (?:really|now)$",
    r"^who (?:needs|could blame|can blame|cares)|^why (?:bother|worry|wait)",
    r"what's not to|^you know (?:what|how|that|when)",
)
WORLD = _any_of(
    rf"(?:do|did) you (?:happen to )?know (?:that|the|if|of|{_WH}(?! (?:to|you|your) ))",
    rf"^did you know|{_MODAL} you (?:please )?(?:help|give me|write|find|check|repeat|remind)",
    rf"{_MODAL} you (?:please )?(?:tell me|explain)"
    r"(?!.{0,200}\b(?:you|your|yourself|more|that|it|like|happened)\b)",
    r"what time is it|how far is it from|is it true|how do you (?:say|spell|pronounce)",
)
SERVICE = _any_of(
    r"(?:can|may|could|shall|should) i (?:\w+ )?(?:help|assist|do for|be of|get you|offer)",
    r"i (?:can|could|may) (?:help|assist|do for)|you(?:'d| would)? (?:like|want|need) me to",
    r"you(?:'d| would)? (?:like|want|need|have) (?:any |some |more |a few )(?:\w+ )?"
    r"(?:help|assistance|questions|information|guidance)|you need (?:help|assistance|anything)",
    rf"you(?:'d| would)? (?:like|want|need|looking for) (?:\w+ ){{0,3}}{_HELP}",
    rf"you(?:'d| would)? (?:like|want|prefer) to {_TALK}(?! things| on| with (?!me))",
    r"on your mind(?: today)?$",
    r"^(?:would you (?:like|care)|(?:do you )?want) (?:for|some|a|an|me|any|more)",
    r"^(?:would you (?:like|care) to|(?:do you )?(?:want to|wanna)) (?:hear|join|grab|meet|play"
    r"|try|see|come|hang|continue|start|learn (?:more|about)|explore)",
    r"^(?:shall|should|can|could) we|^how about (?:we|i)|^why (?:don't (?:you|we)|not \w+)",
    r"you(?:'re| are)? interested in (?:talking|discussing|chatting)|you (?:please )?provide",
    r"^how about (?:a|an|some|you (?:try|tell me a joke)|\w+ing)|^(?:are you )?ready",
    r"(?:anything|something|any way|what|how)(?: else| that)? (?:i (?:can|could)|(?:can|could) i)"
    r" (?:do|support|make (?:it|this|things))",
    r"(?:can|could|may|shall) i (?!ask|be )\w+ (?:\w+ for )?you",
    r"you(?:'re| are|'ll be|'d be)? (?:free|available) (?:for|to|on|at|this|next|to\w+|later)",
    r"(?:time|day|date)s? (?:\w+ )?(?:works?|suits?) (?:best )?(?:for )?you",
    r"let me know what you need",
    r"anything else (?:i|you)|^(?:maybe|perhaps) you (?:could|should|can)|can i do to help",
)
# Something to be done for the speaker, other than to tell them about oneself.
_TELLING = r"(?:tell|shar|descri|explain|elaborat|walk|talk|tak\w+ me through|say|recommend|if)"
FAVOUR = _any_of(
    r"do (?:me|us) a (?:\w+ )?favou?r|give (?:me|us) a hand",
    rf"^{_MODAL} you mind (?!{_TELLING})\w+ing",
    rf"^(?:can|could|will) you (?:\w+ly |please |just )?(?!{_TELLING}|\w+ly |please |just )\w+"
    r"(?: (?:at|over|up|out|to))? (?:me|us|my|(?:\w+ ){1,3}for (?:me|us))(?!.*\byour?\b)",
)
CHECK = _any_of(
    r"(?:that|this|it) (?:all )?(?:make sense|help|answer|clear|sound(?: \w+)?$|work for you)",
    r"(?:do )?you (?:understand|follow|get it|see what i mean)$|what i mean|^any questions",
    r"^are you (?:with|following) me|^what do you mean$|you (?:please )?(?:clarify|rephrase)",
    r"^(?:can|may|could) i ask(?: you)?(?: something| a)?(?: \w+)?(?: question)?$",
    rf"mind if i(?! ask (?:you )?(?:{_WH}|about))",
)
