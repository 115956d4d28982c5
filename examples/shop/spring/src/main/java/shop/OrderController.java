package shop;

import dev.tickmint.spring.ValidOrderNumber;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class OrderController {
  record NewOrder(@NotBlank @Size(max = 100) String customer, @PositiveOrZero int totalCents) {}

  private final Orders orders;
  private final Invoices invoices;

  OrderController(Orders orders, Invoices invoices) {
    this.orders = orders;
    this.invoices = invoices;
  }

  @PostMapping("/orders")
  @ResponseStatus(HttpStatus.CREATED)
  Order place(@Valid @RequestBody NewOrder wanted) {
    var order = new Order();
    order.customer = wanted.customer();
    order.totalCents = wanted.totalCents();
    return orders.save(order);
  }

  @GetMapping("/orders/{number}")
  Order find(@PathVariable @ValidOrderNumber String number) {
    return orders
        .findByNumber(number)
        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
  }

  @PostMapping("/orders/{number}/invoice")
  @ResponseStatus(HttpStatus.CREATED)
  Invoice invoice(@PathVariable @ValidOrderNumber String number) {
    var invoice = new Invoice();
    invoice.orderId = find(number).id;
    return invoices.save(invoice);
  }
}
