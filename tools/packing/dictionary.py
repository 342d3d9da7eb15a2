"""Text that stored records have in common, which zlib refers to instead of repeating it.

A ticket is too short to compress well by itself, since most of it is field names that occur once.

Never change this, even when a field is added or renamed: what was packed with it opens with no
other. A field that it lacks only costs a few bytes more.
"""

_ACTION = (
    '"proposals":{"":{"id":"","kind":"refund","subject":"","said":"","messages":["slack:C"],'
    '"started_by":null,"replaces":null,"progress":{"stage":"done","assessment":{"ruling":{'
    '"decision":"auto_approve","row":"","reason":"","basis":{},"provisional":false,"approver":[]},'
    '"params":{"order_id":"","currency":"USD","amount":"","items":{},"returned":false,'
    '"how_to_return":"","paid":null},"amount":{"amount":"","currency":"USD"},"at_stake":{"amount":'
    '""},"editable":true,"paid_elsewhere":"0","name":"","label":"","question":"","done":"",'
    '"facts":{"Order":""}},"version":0,"confirmed":true,"needs_staff":false,"approved":false,'
    '"receipt":{"id":"","status":"succeeded"},"cause":"","partly_done":false,"watch_until":null,'
    '"failed_late":false,"outage":false,"retry_after":null},"since":"","check_at":null,"checks":1,'
    '"expires_at":null,"asked_for":"","label":"","preface":null,"lowered_to":null,'
    '"first_approval":null,"decision":null,"reason":"","on_card":false,"channel":null,'
    '"is_unwanted":false,"escalated":false,"told":["done"],"chain":[],"chain_version":0,'
    '"staff_too":null}},"request":{"id":"","asked_at":"","by_staff":false,"replaces":null},'
    '"verb":"confirm","kind":"action","details":{"action":"","type":"refund","subject":"",'
    '"decision":null,"stage":"confirming","moved":true,"confirmed":false,"amount":"","policy":"",'
    '"ruling":"auto_approve","basis":{"currency":"USD","amount":"","shipped":true,"delivered":true,'
    '"days_old":0,"automatic":"","returned":false,"account":"","tier":""},"payer":"",'
    '"automatic":true,"by_staff":null,"receipt":null,"cause":null,"path":["policy","confirm"],'
    '"path":["confirm","recheck","execute","settle"],'
)
_GRAPH = (
    '{"event_id":"slack:C","messages":[{"role":"customer","text":""},{"role":"bot","text":""}],'
    '"focus":{"slack:U":{"order_id":"","requests":[],"last":{"slots":{"order_ids":[]},"said":"",'
    '"lines":[["",""]],"intent":"","opening":"","values":{"order":""},"missing":null,"choices":[],'
    '"subject":null,"unserved":null,"reminded":false},"question":"","passage":"","article":""}},'
    '"recalled":{"slack:U":{"returns":[],"a_sum":false,"partial_on":[]}},"misses":0}'
)
_TICKET = (
    '{"format":2,"id":"T-","conversation":"","customer":{"id":"slack:U","name":"","email":"",'
    '"linked":false,"is_staff":false,"is_staff_guest":false,"is_ours":true,"has_left":false,'
    '"is_bot":false,"zone":null,"account":null,"channel":"C","is_host":false},"place":{"platform":'
    '"slack","channel":"C","thread":""},"direct":false,"support_channel":{"id":"C","name":"",'
    '"is_shared":false,"later_ids":[]},"account":null,"confidential_to":null,"moved":[],'
    '"merged_into":null,"followers":[],"others":[],"opened_at":"20Z","active_at":"20Z",'
    '"spoken_at":"20Z","nudged_at":null,"resolved_at":"20Z","threaded":true,"had_staff":false,'
    '"had_request":true,"lacks_answer":false,"rating":{"number":1,"text":"","had_staff":false,'
    '"resolver":null,"score":null},"answers":{},"open_question":null,"to_save":{},'
    '"answers_saved":0,"had_topic":false,"archived":false,"priority":"normal","category":"other",'
    '"category_is_staffs":false,"language":"en","turns":1,"tokens":{},"proposals":{},'
    '"handover":null,"handovers":0,"closings":1,"deadlines":{},"drawn":{},"files":[],"copies":{},'
    '"excused":[],"parked":[],"unserved":{},"addressed":[],"set_aside":[],"asked":{},"forms":{},'
    '"unheard":[],"topic":null,"withdrawn_ahead":[],"moved_money":false,"issues":{},"filing":null,'
    '"webhooks":0,"understanding":{"intent":"","confidence":0.9,"slots":{"order_ids":[""],'
    '"ticket_id":null,"amount":null,"currency":null,"whole":false,"half":false,"partial":false,'
    '"partial_on":[],"address":null,"additional":false,"numbers":[]},"priority":"normal",'
    '"sentiment":"positive","category":"other","courtesy":null,"continues":false,"language":"en",'
    '"alternatives":[],"near_misses":{},"values":null},"request":"","request_id":"slack:C",'
    '"request_messages":["slack:C"],"order":"","tried":{},"suggestion":null,"details":{},'
    '"looked_up":{},"looked_up_for":null,"similar_issues":[],"channel":null}'
)
_TIMELINE = (
    '{"at":"20Z","kind":"opened","by":"","by_id":"slack:U","details":{"channel":"C",'
    '"channel_name":"","account":null,"account_name":null}}\n'
    '{"at":"20Z","kind":"customer","by":"","by_id":"slack:U","text":"","message":"slack:C"}\n'
    '{"at":"20Z","kind":"turn","text":"","message":"slack:C","details":{"category":"other",'
    '"priority":"normal","unanswered":null,"intent":"smalltalk","confidence":1.0,"path":["intent",'
    '"business","monitor"],"fault":null,"tokens":{"Xenova/all-MiniLM-L6-v2+":0},"versions":{'
    '"graph":"1","wording":"","policy":"","model":""}}}\n'
    '{"at":"20Z","kind":"bot","text":"","message":""}\n'
    '{"at":"20Z","kind":"resolve","by":"","by_id":"slack:U","details":{"how":"confirmed",'
    '"had_staff":false,"had_request":true,"served":true}}\n'
)
DICTIONARY = (_ACTION + _GRAPH + _TICKET + _TIMELINE).encode()
