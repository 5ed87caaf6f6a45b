// The OpenAPI description that the sample finance system serves.
const text = { type: "string" };
const date = { type: "string", format: "date" };
const money = { type: "string", pattern: "^-?\\d+\\.\\d{2}$", description: "A decimal, such as 119.00" };
const schemaRef = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const listOf = (name: string) => ({ type: "array", items: schemaRef(name) });
const record = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const json = (schema: object) => ({ content: { "application/json": { schema } } });
const successResponse = (schema: object, status = 200) => ({ [status]: { description: "Success", ...json(schema) } });
const byId = (example: string) => [{ name: "id", in: "path", required: true, schema: { type: "string", example } }];

const newQuery = {
  invoice: { type: "string", description: "The invoice that the question is about", example: "INV-4471" },
  message: { type: "string", minLength: 1, description: "The question, as the supplier will read it" },
  disputed_amount: money,
};

const newNote = {
  text: { type: "string", minLength: 1, description: "The note, which only colleagues can read" },
  query: { type: "string", description: "The id of a supplier query that the note refers to" },
};

export const description = {
  openapi: "3.0.3",
  info: { title: "Sample finance system", version: "1.0.0" },
  servers: [{ url: "/" }],
  security: [{ key: [] }],
  paths: {
    "/invoices": {
      get: {
        operationId: "listInvoices",
        summary: "List invoices",
        parameters: [{ name: "status", in: "query", schema: { type: "string", enum: ["open", "paid"] } }],
        responses: successResponse(listOf("Invoice")),
      },
    },
    "/invoices/{id}": {
      get: {
        operationId: "getInvoice",
        summary: "Get an invoice",
        parameters: byId("INV-4471"),
        responses: successResponse(schemaRef("Invoice")),
      },
    },
    "/invoices/{id}/notes": {
      post: {
        operationId: "addInvoiceNote",
        summary: "Add a note to an invoice",
        parameters: byId("INV-4471"),
        requestBody: { required: true, ...json({ type: "object", properties: newNote, required: ["text"] }) },
        responses: successResponse(schemaRef("Note"), 201),
      },
    },
    "/invoices/{id}/payments": {
      post: {
        operationId: "payInvoice",
        summary: "Pay an invoice",
        parameters: byId("INV-4472"),
        requestBody: { required: true, ...json(record({ amount: money })) },
        responses: successResponse(schemaRef("Invoice"), 201),
      },
    },
    "/purchase-orders": {
      get: {
        operationId: "listPurchaseOrders",
        summary: "List purchase orders",
        responses: successResponse(listOf("PurchaseOrder")),
      },
    },
    "/purchase-orders/{id}": {
      get: {
        operationId: "getPurchaseOrder",
        summary: "Get a purchase order",
        parameters: byId("PO-1182"),
        responses: successResponse(schemaRef("PurchaseOrder")),
      },
    },
    "/supplier-queries": {
      get: {
        operationId: "listSupplierQueries",
        summary: "List supplier queries",
        responses: successResponse(listOf("SupplierQuery")),
      },
      post: {
        operationId: "registerSupplierQuery",
        summary: "Register a supplier query",
        requestBody: {
          required: true,
          ...json({ type: "object", properties: newQuery, required: ["invoice", "message"] }),
        },
        responses: successResponse(schemaRef("SupplierQuery"), 201),
      },
    },
  },
  components: {
    securitySchemes: { key: { type: "http", scheme: "bearer" } },
    schemas: {
      Supplier: record({ id: text, name: text }),
      Line: record({ item: text, quantity: { type: "integer" }, unit_price: money, amount: money }),
      Invoice: record({
        id: text,
        supplier: schemaRef("Supplier"),
        purchase_order: text,
        status: text,
        issued_on: date,
        due_date: date,
        currency: text,
        total: money,
        lines: listOf("Line"),
      }),
      PurchaseOrder: record({
        id: text,
        supplier: schemaRef("Supplier"),
        ordered_on: date,
        currency: text,
        total: money,
        lines: listOf("Line"),
      }),
      Note: { type: "object", properties: { invoice: text, ...newNote }, required: ["invoice", "text"] },
      SupplierQuery: {
        type: "object",
        properties: { id: text, status: text, ...newQuery },
        required: ["id", "status", "invoice", "message"],
      },
    },
  },
};
