const domNode = document.getElementById("api");
// Without `validatorUrl: null`, Swagger UI may show a badge from another host.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null });
