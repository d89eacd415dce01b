%dw 2.0
output application/java
---
{
  id: payload.id as Number,
  customer: trim(payload.customer),
  placed: payload.placed as Date,
  total: (payload.quantity as Number) * (payload.price as Number)
}
