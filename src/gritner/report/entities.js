browse([...document.querySelectorAll('script[type="application/json"]')].map((one) => JSON.parse(one.text)));
